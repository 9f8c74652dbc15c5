defmodule Spawn do
  @moduledoc "Starts named, supervised GenServers, from one task and under one `DynamicSupervisor` for each scheduler."
  @behaviour Stopwatch
  use GenServer, restart: :transient

  @impl Stopwatch
  def start(_agents) do
    shares = System.schedulers_online()
    {:ok, _} = Registry.start_link(keys: :unique, name: Spawn.Names, partitions: shares)
    {:ok, _} = PartitionSupervisor.start_link(child_spec: DynamicSupervisor, name: Spawn.Supervisors)

    lap = fn first, last ->
      0..(shares - 1)
      |> Enum.map(&Task.async(fn -> start_each(&1, (first + &1)..last//shares) end))
      |> Task.await_many(:infinity)
    end

    check = fn _, last ->
      ^last = Registry.count(Spawn.Names)
      for n <- 1..last//100, do: ^n = GenServer.call(named(n), :number)
    end

    %{lap: lap, check: check, per_turn: 1}
  end

  def start_link(n), do: GenServer.start_link(__MODULE__, n, name: named(n))

  @impl GenServer
  def init(n), do: {:ok, n}

  @impl GenServer
  def handle_call(:number, _from, n), do: {:reply, n, n}

  defp start_each(share, numbers) do
    supervisor = GenServer.whereis({:via, PartitionSupervisor, {Spawn.Supervisors, share}})
    Enum.each(numbers, fn n -> {:ok, _pid} = DynamicSupervisor.start_child(supervisor, {__MODULE__, n}) end)
  end

  defp named(n), do: {:via, Registry, {Spawn.Names, "agent-#{n}"}}
end
